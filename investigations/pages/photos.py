"""The pages of photos: uploading and browsing them, sorting them, drawing boxes, and a photo model's report."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse

from investigations.errors import Invalid
from investigations.models import Membership, Role
from investigations.pages.classifiers import report_context, shared_routes
from investigations.pages.guards import back, is_background, page, show, whole_number
from investigations.pipeline.classifiers import STREET, PhotoSettings
from investigations.selectors import albums, jobs
from investigations.selectors.classifiers import get_classifier, list_classifiers, model_file, photo_model
from investigations.selectors.stored import stored_table
from investigations.services import albums as changes
from investigations.services import classifiers
from scoring.photos import HOW_TO_INSTALL, is_installed
from scoring.photos.boxes import Box

PHOTOS_A_PAGE = 48
EDGES = ("left", "top", "right", "bottom")


@page(get=Role.VIEWER, post=Role.REPORTER)
def listing(request: HttpRequest, member: Membership) -> HttpResponse:
    if request.method == "POST":
        if "file" not in request.FILES:
            raise Invalid("Choose a zip of photos.")
        dataset, _, column = request.POST.get("column", "").partition("/")
        changes.upload(member, request.FILES.getlist("file")[0], dataset, column)
        return redirect("photo-models", member.investigation_id)
    return show(
        request,
        member,
        "photos/list.html",
        how_to_install=None if is_installed() else HOW_TO_INSTALL,
        albums=[(album, albums.ties(member, album)) for album in albums.list_albums(member)],
        models=list_classifiers(member, "photo"),
        columns=[(name, stored_table(reading.folder).names) for name, reading in albums.readings(member).items()],
        job=jobs.latest(member, "album"),
    )


@page(get=Role.REPORTER, post=Role.EDITOR)
def gallery(request: HttpRequest, member: Membership, album_id: int) -> HttpResponse:
    """With `?model=ID`, each photo has that model's classes to choose from."""
    album = albums.get_album(member, album_id)
    if request.method == "POST":
        changes.delete(member, album_id)
        return redirect("photo-models", member.investigation_id)
    photos, drawn = albums.stored_album(album.folder), albums.drawings(member)
    numbers = Paginator(range(album.count), PHOTOS_A_PAGE).get_page(request.GET.get("page"))
    taught, given, guessed = None, {}, {}
    if "model" in request.GET:
        taught = get_classifier(member, whole_number(request.GET["model"], "A model"), "photo")
        if taught.settings.dataset != album.dataset:
            raise Invalid(f"“{taught.classifier}” learns from the photos of {taught.settings.dataset}.")
        given = dict(taught.corrections().values_list("digest", "label"))
        if taught.training and taught.has_todays_photos(taught.training):
            trained = photo_model(model_file(taught.training))
            chances = {number: trained.probabilities[number] for number in numbers}
            guessed = {number: (trained.classes[row.argmax()], row.max()) for number, row in chances.items()}
    shown = [
        {"number": number, "name": photos.names[number], "guess": guessed.get(number)}
        | {"label": given.get(photos.digests[number]), "boxes": len(drawn.get(photos.digests[number], ()))}
        for number in numbers
    ]
    return show(request, member, "photos/gallery.html", album=album, photos=shown, page=numbers, taught=taught)


@page(get=Role.VIEWER)
def image(request: HttpRequest, member: Membership, album_id: int, number: int) -> HttpResponse:
    return HttpResponse(albums.photo(albums.get_album(member, album_id), number).jpeg, content_type="image/jpeg")


@page(get=Role.REPORTER, post=Role.REPORTER)
def draw(request: HttpRequest, member: Membership, album_id: int, number: int) -> HttpResponse:
    album = albums.get_album(member, album_id)
    photo = albums.photo(album, number)
    if request.method == "POST":
        rows = zip(*(request.POST.getlist(name) for name in ("kind", *EDGES)), strict=False)
        boxes = [Box(kind, *(whole_number(edge, "An edge") / 100 for edge in edges)) for kind, *edges in rows]
        changes.draw(member, album, number, boxes)
        messages.success(request, f"Saved the boxes on {photo.name}.")
        onward = number + 1 if "next" in request.POST and number + 1 < album.count else number
        return redirect("draw-boxes", member.investigation_id, album_id, onward)
    boxes, models = albums.drawings(member, photo.digest).get(photo.digest, []), list_classifiers(member, "photo")
    named = [kind for taught in models if isinstance(taught.settings, PhotoSettings) for kind in taught.settings.kinds]
    return show(
        request,
        member,
        "photos/draw.html",
        album=album,
        number=number,
        photo=photo,
        kinds=list(dict.fromkeys([*(named or STREET), *(box.kind for box in boxes)])),
        boxes=[[box.kind, *(round(100 * getattr(box, edge)) for edge in EDGES)] for box in boxes],
        edges=EDGES,
    )


@page(get=Role.VIEWER)
def model(request: HttpRequest, member: Membership, classifier_id: int) -> HttpResponse:
    taught = get_classifier(member, classifier_id, "photo")
    gallery = reverse("album", args=[member.investigation_id, albums.album_of(member, taught.settings.dataset).pk])
    return show(
        request, member, "photos/model.html", try_url=f"{gallery}?model={classifier_id}", **report_context(taught)
    )


@page(post=Role.REPORTER)
def give_class(request: HttpRequest, member: Membership, classifier_id: int, number: int) -> HttpResponse:
    classifiers.correct_photo(get_classifier(member, classifier_id, "photo"), number, request.POST.get("label", ""))
    return HttpResponse("Saved") if is_background(request) else back(request, member)


@page(get=Role.VIEWER)
def audited(request: HttpRequest, member: Membership, classifier_id: int, number: int, ending: str) -> FileResponse:
    return FileResponse(get_classifier(member, classifier_id, "photo").audited_file(number, ending).open("rb"))


routes = [
    path("measures/photos/", listing, name="photo-models"),
    path("measures/photos/albums/<int:album_id>/", gallery, name="album"),
    path("measures/photos/albums/<int:album_id>/<int:number>.jpg", image, name="photo"),
    path("measures/photos/albums/<int:album_id>/<int:number>/", draw, name="draw-boxes"),
    path("measures/photos/<int:classifier_id>/", model, name="photo-model"),
    path("measures/photos/<int:classifier_id>/classes/<int:number>/", give_class, name="give-class"),
    path("measures/photos/<int:classifier_id>/audited/<int:number>.<slug:ending>", audited, name="audited-photo"),
    *shared_routes("photo", "measures/photos/"),
]
