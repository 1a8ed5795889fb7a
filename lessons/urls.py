from django.urls import path

from lessons.views import home, lesson, quiz

app_name = "lessons"

urlpatterns = [
    path("", home.home, name="home"),
    path("first-exchange/", home.hero, name="hero"),
    path("lessons/<str:slug>/", lesson.lesson, name="lesson"),
    path("lessons/<str:slug>/quiz/", quiz.quiz, name="quiz"),
    path("lessons/<str:slug>/exchanges/<str:exchange_id>/", lesson.exchange, name="exchange"),
    path("course-files/<path:name>", lesson.course_file, name="file"),
]
