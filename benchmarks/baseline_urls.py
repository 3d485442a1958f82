from django.contrib.auth.decorators import login_required
from django.db import connection
from django.http import HttpRequest, JsonResponse
from django.urls import path

from benchmarks.site_questions import questions
from config.urls import urlpatterns as site_patterns


@login_required
def by_hand(request: HttpRequest, number: int) -> JsonResponse:
    with connection.cursor() as cursor:
        cursor.execute(questions()[number].sql)
        return JsonResponse({"rows": cursor.fetchall()})


urlpatterns = [path("by-hand/<int:number>", by_hand), *site_patterns]
