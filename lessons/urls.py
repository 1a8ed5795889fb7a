from django.urls import path

from lessons.views import home, lesson, quiz, record, reference, search

app_name = "lessons"

urlpatterns = [
    path("", home.home, name="home"),
    path("first-exchange/", home.hero, name="hero"),
    path("lessons/<str:slug>/", lesson.lesson, name="lesson"),
    path("lessons/<str:slug>/quiz/", quiz.quiz, name="quiz"),
    path("lessons/<str:slug>/exchanges/<str:exchange_id>/", lesson.exchange, name="exchange"),
    path("reference/", reference.contents, name="reference"),
    path("reference/<str:slug>/", lesson.lesson),
    path("reference/<str:slug>/exchanges/<str:exchange_id>/", lesson.exchange),
    path("record/", record.record, name="record"),
    path("search/", search.search, name="search"),
    path("course-files/<path:name>", lesson.course_file, name="file"),
]
