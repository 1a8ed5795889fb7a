from django.urls import path

from lessons.missions import views

app_name = "missions"

urlpatterns = [
    path("", views.missions, name="list"),
    path("<str:id>/", views.mission, name="mission"),
    path("<str:id>/entry/", views.entry, name="entry"),
]
