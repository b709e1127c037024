"""Photos in the API, and the texts and photos of a lead."""

from dataclasses import asdict

from django.http import HttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from investigations.api.base import InvestigationView, Shape, Started, page_of, started
from investigations.api.classifiers import ScoredTextSerializer
from investigations.api.datasets import FileField
from investigations.models import Role
from investigations.selectors import albums, evidence
from investigations.selectors.leads import Leads
from investigations.selectors.records import sources
from investigations.services import albums as changes
from scoring.photos.boxes import Box


class NewAlbum(Shape):
    file = FileField(help_text="A zip of photos.")
    dataset = serializers.CharField()
    column = serializers.CharField(help_text="The column of file names.")


class AlbumSerializer(Shape):
    id = serializers.IntegerField()
    dataset = serializers.CharField()
    column = serializers.CharField()
    file_name = serializers.CharField()
    count = serializers.IntegerField()
    skipped = serializers.ListField(child=serializers.CharField())


class AlbumDetail(AlbumSerializer):
    names = serializers.ListField(child=serializers.CharField(), help_text="A photo's number is its place here.")
    ties = serializers.DictField(allow_null=True, help_text="How many rows found a photo, and some that did not.")


class BoxSerializer(Shape):
    """Edges are shares of the width and the height, from the top left corner."""

    kind = serializers.CharField(max_length=100)
    left = serializers.FloatField(min_value=0, max_value=1)
    top = serializers.FloatField(min_value=0, max_value=1)
    right = serializers.FloatField(min_value=0, max_value=1)
    bottom = serializers.FloatField(min_value=0, max_value=1)


class Boxes(Shape):
    boxes = BoxSerializer(many=True)


class LeadTextSerializer(Shape):
    measure = serializers.CharField()
    dataset = serializers.CharField()
    line = serializers.IntegerField()
    scored = ScoredTextSerializer()


class LeadPhotoSerializer(Shape):
    album = serializers.IntegerField()
    number = serializers.IntegerField()
    name = serializers.CharField()
    dataset = serializers.CharField()
    line = serializers.IntegerField()


class TextsAndPhotos(Shape):
    texts = LeadTextSerializer(many=True)
    photos = LeadPhotoSerializer(many=True)


class AlbumsView(InvestigationView):
    roles = {"GET": Role.VIEWER, "POST": Role.REPORTER}
    parser_classes = [MultiPartParser]

    @extend_schema(summary="The albums of photos", responses=page_of(AlbumSerializer))
    def get(self, request: Request) -> Response:
        return self.page(AlbumSerializer(albums.list_albums(self.member), many=True).data, None)

    @extend_schema(summary="Upload a dataset's photos, in place of any", request=NewAlbum, responses={202: Started})
    def post(self, request: Request) -> Response:
        return started(changes.upload(self.member, **self.body(NewAlbum)))


class AlbumView(InvestigationView):
    roles = {"GET": Role.REPORTER, "DELETE": Role.EDITOR}

    @extend_schema(summary="An album's photos, and how they fit the rows", responses=AlbumDetail)
    def get(self, request: Request, album_id: int) -> Response:
        album = albums.get_album(self.member, album_id)
        ties, names = albums.ties(self.member, album), albums.stored_album(album.folder).names
        return Response({**AlbumSerializer(album).data, "names": names, "ties": ties and asdict(ties)})

    @extend_schema(summary="Delete an album", responses={204: None})
    def delete(self, request: Request, album_id: int) -> Response:
        changes.delete(self.member, album_id)
        return Response(status=204)


class PhotoView(InvestigationView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(summary="A photo", responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    def get(self, request: Request, album_id: int, number: int) -> HttpResponse:
        photo = albums.photo(albums.get_album(self.member, album_id), number)
        return HttpResponse(photo.jpeg, content_type="image/jpeg")


class BoxesView(InvestigationView):
    roles = {"GET": Role.REPORTER, "PUT": Role.REPORTER}

    @extend_schema(summary="The boxes drawn on a photo", responses=Boxes)
    def get(self, request: Request, album_id: int, number: int) -> Response:
        digest = albums.photo(albums.get_album(self.member, album_id), number).digest
        return Response(Boxes({"boxes": albums.drawings(self.member, digest).get(digest, [])}).data)

    @extend_schema(summary="Replace the boxes on a photo", request=Boxes, responses=Boxes)
    def put(self, request: Request, album_id: int, number: int) -> Response:
        album = albums.get_album(self.member, album_id)
        changes.draw(self.member, album, number, [Box(**box) for box in self.body(Boxes)["boxes"]])
        return self.get(request, album_id, number)


class TextsAndPhotosView(InvestigationView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(summary="A lead's scored texts and its photos", responses=TextsAndPhotos)
    def get(self, request: Request, lead_id: str) -> Response:
        leads = Leads(self.member)
        position = leads.position(lead_id)
        return Response(TextsAndPhotos(evidence.of_lead(leads, position, sources(leads, position))).data)


routes = [
    path("albums/", AlbumsView.as_view()),
    path("albums/<int:album_id>/", AlbumView.as_view()),
    path("albums/<int:album_id>/<int:number>.jpg", PhotoView.as_view()),
    path("albums/<int:album_id>/<int:number>/boxes/", BoxesView.as_view()),
    path("leads/<slug:lead_id>/texts-and-photos/", TextsAndPhotosView.as_view()),
]
