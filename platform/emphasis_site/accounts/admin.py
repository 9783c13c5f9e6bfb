from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group

from emphasis_site.accounts.models import User

admin.site.unregister(Group)


@admin.register(User)
class PeopleAdmin(UserAdmin):  # type: ignore[type-arg]
    ordering = search_fields = ["email"]
    list_display = ["email", "is_superuser", "creates_tasks", "is_active", "date_joined"]
    list_filter = ["is_superuser", "creates_tasks", "is_active"]
    filter_horizontal = []
    fieldsets = [
        (None, {"fields": ["email", "password", "is_active", "creates_tasks", "is_superuser"]})
    ]
    add_fieldsets = [(None, {"fields": ["email", "password1", "password2"]})]
