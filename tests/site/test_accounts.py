import re

import pytest
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from tests.site.cast import api, text

from emphasis_site.accounts.first_organizer import setup_key
from emphasis_site.accounts.models import Token, User

EMAIL, PASSWORD = "new@example.org", "an unusual phrase"
SIGN_UP = {"email": EMAIL, "password1": PASSWORD, "password2": PASSWORD}
SIGN_IN = {"login": EMAIL, "password": PASSWORD}


def is_signed_in(client):
    return client.get("/accounts/tokens/").status_code == 200


def link_in(mail):
    return re.search(r"http://testserver(/accounts/\S+)", mail.body)[1]


def test_the_setup_link_makes_one_organizer(visitor):
    url = f"/setup/{setup_key()}/"
    assert visitor.get("/setup/new.guess/").status_code == 404
    weak = {"email": EMAIL, "password": "password", "password_again": "password"}
    assert visitor.post(url, weak).status_code == 422
    visitor.post(url, {"email": EMAIL, "password": PASSWORD, "password_again": PASSWORD})
    assert visitor.get("/admin/").status_code == 200
    assert visitor.get(url).status_code == 404
    assert setup_key() is None


def test_the_setup_link_expires(visitor, time_machine):
    time_machine.move_to("2027-01-01T00:00:00Z")
    url = f"/setup/{setup_key()}/"
    time_machine.shift(25 * 3600)
    assert visitor.get(url).status_code == 404


def test_without_mail_signing_up_is_enough(visitor, mailoutbox):
    visitor.post("/accounts/signup/", SIGN_UP)
    assert is_signed_in(visitor)
    assert mailoutbox == []
    assert visitor.get("/panel/").status_code == 403


def test_with_mail_the_address_is_verified_first(visitor, mailoutbox, settings):
    settings.ACCOUNT_EMAIL_VERIFICATION = "mandatory"
    visitor.post("/accounts/signup/", SIGN_UP)
    assert not is_signed_in(visitor)
    visitor.post(link_in(mailoutbox[0]))
    assert is_signed_in(visitor)


def test_a_member_without_a_password_gets_one_by_reset(visitor, mailoutbox):
    User.objects.create_user(EMAIL)
    visitor.post("/accounts/password/reset/", {"email": EMAIL})
    visitor.post(visitor.get(link_in(mailoutbox[0])).url, SIGN_UP)
    visitor.post("/accounts/login/", SIGN_IN)
    assert is_signed_in(visitor)


def test_guessing_passwords_is_limited(visitor):
    User.objects.create_user(EMAIL, PASSWORD)
    for guess in range(5):
        visitor.post("/accounts/login/", {"login": EMAIL, "password": guess})
    assert "Too many" in text(visitor.post("/accounts/login/", SIGN_IN))


@pytest.mark.parametrize("door", ["/accounts/login/", "/admin/login/"])
def test_no_door_skips_the_second_factor(visitor, door):
    TOTP.activate(User.objects.create_superuser(EMAIL, PASSWORD), generate_totp_secret())
    visitor.post(door, SIGN_IN | {"username": EMAIL})
    assert not is_signed_in(visitor)


def test_a_token_is_shown_once_stored_hashed_and_revocable(captain, rival, visitor):
    secret = re.search(r'"new-token">(\S+?)<', captain.send("/accounts/tokens/", label="laptop"))[1]
    assert secret not in captain.read("/accounts/tokens/")
    assert secret not in str(list(Token.objects.values()))

    def status():
        headers = {"Authorization": f"Bearer {secret}"}
        return visitor.get(f"{api('practice')}/submissions", headers=headers).status_code

    revoke = f"/accounts/tokens/{Token.objects.get(label='laptop').pk}/revoke/"
    assert (rival.post(revoke).status_code, status()) == (404, 200)
    captain.post(revoke)
    assert status() == 401
