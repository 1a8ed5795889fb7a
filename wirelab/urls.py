from django.urls import include, path

from learners.views import become_owner
from wirelab import views

handler500 = views.server_error

urlpatterns = [
    path("healthz", views.healthz),
    path("", include("lessons.urls")),
    path("owner/<str:token>", become_owner, name="owner"),
    path("account/", include("learners.urls")),
    path("classes/", include("classroom.urls")),
    path("sandbox/", include("sandbox.urls")),
    path("missions/", include("lessons.missions.urls")),
    path("review/", include("lessons.review.urls")),
    path("exam/", include("lessons.exam.urls")),
]
