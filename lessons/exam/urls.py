from django.urls import path

from lessons.exam import views

app_name = "exam"

urlpatterns = [
    path("", views.lobby, name="lobby"),
    path("<slug:key>/", views.sitting, name="sitting"),
    path("<slug:key>/<int:number>/", views.question, name="question"),
    path("<slug:key>/finish/", views.finish, name="finish"),
]
