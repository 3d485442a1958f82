groups:
  - name: sumur
    rules:
      - alert: SumurDown
        # A scrape signs in, so it also fails while the database is down.
        expr: up{job="sumur"} == 0 or app_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer. /readyz names what it lacks."
      - alert: SumurServerErrors
        expr: >
          sum(rate(django_http_responses_total_by_status_total{status=~"5.."}[10m]))
          / sum(rate(django_http_responses_total_by_status_total[10m])) > 0.02
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Over 2% of requests fail. Look for errors in the log.
      - alert: SumurToolsFailing
        expr: sum by (tool) (increase(sumur_tool_seconds_count{result=~"failed|timeout"}[15m])) > 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.tool }} keeps failing or timing out."
      - alert: SumurSlowAnswers
        expr: histogram_quantile(0.95, sum by (le) (rate(sumur_first_text_seconds_bucket[15m]))) > 10
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: One answer in twenty takes over 10 seconds to start.
      - alert: SumurModelFallingBack
        expr: >
          sum(increase(sumur_model_fallbacks_total[30m])) > 5
          and sum(rate(sumur_model_fallbacks_total[30m])) / sum(rate(sumur_questions_total[30m])) > 0.25
        labels: {severity: warning}
        annotations:
          summary: The language model fails on over a quarter of questions. Users get the keyless answers.
      - alert: SumurQueueStuck
        expr: max(sumur_queue_wait_seconds) > 1800
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A job has waited for half an hour. Check that a worker and beat are running.
      - alert: SumurJobsFailed
        expr: max(delta(sumur_jobs{state="failed"}[1h])) > 0
        labels: {severity: info}
        annotations:
          summary: A background job has failed. The admin's job list gives the reason.
      - alert: SumurFeedNotDelivering
        expr: max by (feed, state) (sumur_feed_state{state=~"failing|stalled|late"}) == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Feed {{ $labels.feed }} is {{ $labels.state }}. The admin's home page gives the cause."
      - alert: SumurFeedWaiting
        expr: max by (feed) (sumur_feed_state{state="waiting"}) == 1
        for: 4h
        labels: {severity: info}
        annotations:
          summary: "Feed {{ $labels.feed }} has waited four hours for a person's decision."
      - alert: SumurLogsDropped
        expr: sum(rate(sumur_loki_dropped_lines_total[10m])) > 0
        for: 15m
        labels: {severity: info}
        annotations:
          summary: Logs are not reaching Loki. They are still in each host's log files.
