from django.urls import path

from learners import views

app_name = "account"

urlpatterns = [
    path("", views.account, name="home"),
    path("sign-in/", views.sign_in, name="sign-in"),
    path("new/", views.sign_up, name="sign-up"),
    path("return/", views.come_back, name="return"),
    path("return/replace", views.replace_return_code, name="replace-code"),
    path("sign-out", views.sign_out, name="sign-out"),
    path("password/", views.password, name="password"),
    path("export.json", views.export, name="export"),
    path("delete/", views.delete, name="delete"),
]
