from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "emphasis_site.accounts"
    verbose_name = "People"
