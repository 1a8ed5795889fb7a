from django.urls import path

from lessons.missions import views

app_name = "missions"

urlpatterns = [
    path("", views.missions, name="list"),
    path("<slug:id>/", views.mission, name="mission"),
    path("<slug:id>/entry/", views.entry, name="entry"),
]
