from django.urls import path

from lessons.review import views

app_name = "review"

urlpatterns = [
    path("", views.review, name="review"),
    path("<slug:occasion>/", views.answered, name="answered"),
]
