import pytest

from investigations.models import User
from investigations.services.accounts import ensure_account, first_account_path

pytestmark = pytest.mark.django_db

FORM = {"name": "Nadia Haddad", "email": "Nadia@Example.org", "password": "marble kettle orchard"}


def test_the_link_makes_one_account_and_then_dies(client, signed_in, sign_in):
    link = first_account_path()
    assert client.post(link, FORM).url == "/"
    assert signed_in(client)
    assert signed_in(sign_in("NADIA@example.org", FORM["password"]))
    assert first_account_path() is None
    assert client.post(link, {**FORM, "email": "second@example.org"}).status_code == 404
    assert [user.email for user in User.objects.all()] == ["nadia@example.org"]


def test_it_sets_the_password_of_an_account_that_a_command_made(client, sign_in, signed_in):
    made = ensure_account("nadia@example.org")
    assert not signed_in(sign_in(made.email, made.password))
    client.post(first_account_path(), FORM)
    assert User.objects.get() == made
    assert signed_in(sign_in(made.email, FORM["password"]))


def test_the_link_differs_from_site_to_site(client, settings):
    link = first_account_path()
    settings.SECRET_KEY = "another site's secret"
    assert client.post(link, FORM).status_code == 404
    assert not User.objects.exists()


@pytest.mark.parametrize(
    ("password", "cause"),
    [("short", "too short"), ("password123", "too common"), ("nadia@example.org", "too similar")],
)
def test_a_weak_password_is_refused_with_the_cause(client, password, cause):
    assert cause in client.post(first_account_path(), {**FORM, "password": password}).text
    assert not User.objects.exists()


@pytest.mark.parametrize("address", ["/accounts/signup/", "/account/signup/", "/account/email/", "/admin/"])
def test_there_is_no_sign_up_and_no_change_of_address(client, address):
    assert client.get(address).status_code == 404
