from django.urls import path

from classroom.views import appointing, joining, reports, teaching

app_name = "classes"

urlpatterns = [
    path("", joining.home, name="home"),
    path("join/", joining.find, name="find"),
    path("join/<str:code>", joining.join, name="join"),
    path("new/", teaching.create, name="create"),
    path("instructors/", appointing.instructors, name="instructors"),
    path("instructors/<int:id>/withdraw", appointing.withdraw, name="withdraw"),
    path("invitation/<slug:token>", appointing.invitation, name="invitation"),
    path("<slug:key>/", reports.progress, name="grid"),
    path("<slug:key>/progress.csv", reports.download, {"name": "progress"}, name="progress-csv"),
    path("<slug:key>/questions/", reports.first_tries, name="questions"),
    path("<slug:key>/questions.csv", reports.download, {"name": "questions"}, name="questions-csv"),
    path("<slug:key>/settings/", teaching.edit, name="settings"),
    path("<slug:key>/code", teaching.replace_code, name="replace-code"),
    path("<slug:key>/delete", teaching.delete, name="delete"),
    path("<slug:key>/learners/<int:id>/", reports.learner, name="learner"),
    path("<slug:key>/learners/<int:id>/remove", teaching.remove, name="remove"),
    path("<slug:key>/learners/<int:id>/<str:mission_id>/", reports.trace, name="trace"),
    path("<slug:key>/learners/<int:id>/<str:mission_id>/trace.<slug:suffix>", reports.trace),
    path("<slug:key>/mine/", joining.mine, name="mine"),
    path("<slug:key>/leave", joining.leave, name="leave"),
]
