"""The view that every resource of an investigation extends: it checks the membership, the role and the token."""

from collections.abc import Mapping
from functools import cache
from typing import Any, cast

from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.utils.cache import add_never_cache_headers
from rest_framework import serializers
from rest_framework.exceptions import MethodNotAllowed
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from investigations import access
from investigations.errors import Forbidden, Invalid, NotFound
from investigations.models import Job, Membership, Role, Token, User

Shape = serializers.Serializer[Any]

PAGE_SIZE, LARGEST_PAGE = 100, 1000


class Paging(Shape):
    limit = serializers.IntegerField(min_value=1, max_value=LARGEST_PAGE, default=PAGE_SIZE)
    cursor = serializers.CharField(required=False, help_text="Follow `next` instead of setting this.")


class Started(Shape):
    job = serializers.UUIDField(help_text="Poll `jobs/ID/` until it is done.")


@cache
def page_of(item: type[Shape]) -> type[Shape]:
    fields = {"next": serializers.CharField(allow_null=True), "results": item(many=True)}
    return type(f"{item.__name__.removesuffix('Serializer')}Page", (serializers.Serializer,), fields)


def started(job: Job) -> Response:
    return Response({"job": job.id}, status=202)


class TokenView(APIView):
    """Any resource that takes a token."""

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.user, self.token = cast(User, request.user), cast(Token, request.auth)
        self.admit(request)
        if request.method not in SAFE_METHODS and not self.token.can_write:
            raise Forbidden("This token is read-only. Make one that may write.")
        if "\0" in request.path:
            raise Invalid("The address holds a NUL character.")

    def admit(self, request: Request) -> None:
        """Refuse those who may not use this resource, whatever their token may do."""

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Response:
        add_never_cache_headers(cast(HttpResponseBase, response))
        return super().finalize_response(request, response, *args, **kwargs)

    def body(self, shape: type[Shape], partial: bool = False) -> dict[str, Any]:
        return _checked(shape(data=self.request.data, partial=partial))

    def query(self, shape: type[Shape]) -> dict[str, Any]:
        return _checked(shape(data=self.request.query_params))

    def page(self, results: object, cursor: object | None) -> Response:
        url = self.request.build_absolute_uri()
        following = None if cursor is None else replace_query_param(url, "cursor", str(cursor))
        return Response({"next": following, "results": results})

    def paged(self, rows: QuerySet[Any], shape: type[Shape]) -> Response:
        """Database rows with whole-number ids, newest first."""
        paging = self.query(Paging)
        if cursor := paging.get("cursor"):
            if not (cursor.isdecimal() and len(cursor) < 19):
                raise Invalid("cursor: Take it from a page's `next`.")
            rows = rows.filter(pk__lte=int(cursor))
        found = list(rows.order_by("-pk")[: paging["limit"] + 1])
        following = found.pop().pk if len(found) > paging["limit"] else None
        return self.page(shape(found, many=True, context={"view": self}).data, following)


class InvestigationView(TokenView):
    """`roles` gives the weakest role for each method. A method with no role is refused."""

    roles: Mapping[str, Role] = {}
    member: Membership

    def dispatch(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponseBase:
        self.investigation_id = kwargs.pop("investigation_id")
        return super().dispatch(request, *args, **kwargs)

    def admit(self, request: Request) -> None:
        if self.token.investigation_id not in (None, self.investigation_id):
            raise NotFound("There is no such investigation.")
        self.member = access.membership(self.user, self.investigation_id)
        method = "GET" if request.method == "HEAD" else str(request.method)
        if method not in self.roles:
            raise MethodNotAllowed(method)
        access.require(self.member, self.roles[method])


def _checked(form: Shape) -> dict[str, Any]:
    form.is_valid(raise_exception=True)
    return dict(form.validated_data)
