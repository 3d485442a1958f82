web: python manage.py serve --host 0.0.0.0
worker: python manage.py worker
beat: python manage.py beat
