from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import AnonymousUser, PermissionsMixin
from django.db import models
from django.utils import timezone
from django.utils.functional import cached_property

from emphasis_site.text import validate_line


class UserManager(BaseUserManager["User"]):
    def create_user(self, email: str, password: str | None = None, **fields: Any) -> "User":
        user = self.model(email=email.lower(), **fields)
        user.set_password(password)
        user.save()
        return user

    def create_superuser(self, email: str, password: str | None = None, **fields: Any) -> "User":
        return self.create_user(email, password, is_superuser=True, **fields)


class User(AbstractBaseUser, PermissionsMixin):
    """A person, known by mail address. A superuser organizes every task."""

    email = models.EmailField("email address", unique=True)
    is_active = models.BooleanField("active", default=True)
    creates_tasks = models.BooleanField("may create tasks", default=False)
    date_joined = models.DateTimeField(default=timezone.now)

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = EMAIL_FIELD = "email"

    def __str__(self) -> str:
        return self.email

    @property
    def may_create_tasks(self) -> bool:
        return self.is_superuser or self.creates_tasks

    @cached_property
    def is_staff(self) -> bool:
        """Organizers may enter the panel and the admin, where each sees only their own tasks."""
        return self.may_create_tasks or self.organized_tasks.exists()


Viewer = User | AnonymousUser


class Token(models.Model):
    """An API token. Only its hash and its first characters are kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    label = models.CharField(max_length=80, validators=[validate_line])
    hint = models.CharField(max_length=12)
    sha256 = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.label
