"""Members and invitations in the API."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from investigations.api.base import InvestigationView, Paging, Shape, page_of
from investigations.models import Role
from investigations.selectors import members as people
from investigations.services import invitations, members


class RoleSerializer(Shape):
    role = serializers.ChoiceField(Role.values)


class MemberSerializer(RoleSerializer):
    id = serializers.IntegerField()
    email = serializers.CharField(source="user.email")
    name = serializers.CharField(source="user.name")
    joined_at = serializers.DateTimeField(source="created_at")


class InviteeSerializer(RoleSerializer):
    email = serializers.EmailField(max_length=254)


class InvitationSerializer(RoleSerializer):
    id = serializers.IntegerField()
    email = serializers.CharField()
    invited_by = serializers.CharField(source="author.email")
    expires_at = serializers.DateTimeField()


class IssuedSerializer(Shape):
    invitation = InvitationSerializer()
    link = serializers.CharField(help_text="For the invited person alone. It is not shown again.")
    mailed = serializers.BooleanField()


class MembersView(InvestigationView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(summary="The members", parameters=[Paging], responses=page_of(MemberSerializer))
    def get(self, request: Request) -> Response:
        return self.paged(people.members(self.member), MemberSerializer)


class MemberView(InvestigationView):
    roles = {"PUT": Role.EDITOR, "DELETE": Role.EDITOR}

    @extend_schema(summary="Change a member's role", request=RoleSerializer, responses=MemberSerializer)
    def put(self, request: Request, member_id: int) -> Response:
        role = Role(self.body(RoleSerializer)["role"])
        return Response(MemberSerializer(members.change_role(self.member, member_id, role)).data)

    @extend_schema(summary="Remove a member", responses={204: None})
    def delete(self, request: Request, member_id: int) -> Response:
        members.remove(self.member, member_id)
        return Response(status=204)


class OwnMembershipView(InvestigationView):
    roles = {"GET": Role.VIEWER, "DELETE": Role.VIEWER}

    @extend_schema(summary="Your own membership", responses=MemberSerializer)
    def get(self, request: Request) -> Response:
        return Response(MemberSerializer(self.member).data)

    @extend_schema(summary="Leave the investigation", responses={204: None})
    def delete(self, request: Request) -> Response:
        members.remove(self.member, self.member.pk)
        return Response(status=204)


class InvitationsView(InvestigationView):
    roles = {"GET": Role.EDITOR, "POST": Role.EDITOR}

    @extend_schema(summary="Invitations not yet accepted", parameters=[Paging], responses=page_of(InvitationSerializer))
    def get(self, request: Request) -> Response:
        return self.paged(people.invitations(self.member), InvitationSerializer)

    @extend_schema(summary="Invite someone", request=InviteeSerializer, responses={201: IssuedSerializer})
    def post(self, request: Request) -> Response:
        invitee = self.body(InviteeSerializer)
        origin = request.build_absolute_uri("/")
        issued = invitations.invite(self.member, invitee["email"], Role(invitee["role"]), origin)
        return Response(IssuedSerializer(issued).data, status=201)


class InvitationView(InvestigationView):
    roles = {"DELETE": Role.EDITOR}

    @extend_schema(summary="Withdraw an invitation", responses={204: None})
    def delete(self, request: Request, invitation_id: int) -> Response:
        invitations.withdraw(self.member, invitation_id)
        return Response(status=204)


routes = [
    path("members/", MembersView.as_view()),
    path("members/me/", OwnMembershipView.as_view()),
    path("members/<int:member_id>/", MemberView.as_view()),
    path("invitations/", InvitationsView.as_view()),
    path("invitations/<int:invitation_id>/", InvitationView.as_view()),
]
