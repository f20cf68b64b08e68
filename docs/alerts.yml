# Prometheus alert rules for the metrics of `nodemend drift --metrics-file` and `nodemend serve`.
groups:
  - name: nodemend
    rules:
      - alert: NodemendDrift
        expr: nodemend_drifts > 0
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.host }} has drifted in {{ $value }} place(s), by the check {{ $labels.watch }}'

      - alert: NodemendFinding
        expr: nodemend_findings{severity="warning"} > 0
        labels: { severity: warning }
        annotations:
          summary: 'The check {{ $labels.check }} warns of {{ $labels.host }}; run nodemend doctor'

      - alert: NodemendFault
        expr: nodemend_findings{severity="error"} > 0
        labels: { severity: critical }
        annotations:
          summary: 'The check {{ $labels.check }} fails on {{ $labels.host }}; run nodemend doctor'

      # Two checks at the default interval, so that a reboot raises nothing.
      - alert: NodemendHostUnreachable
        expr: nodemend_host_reachable == 0
        for: 20m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.host }} cannot be reached, so it is not being checked'

      - alert: NodemendCheckIncomplete
        expr: nodemend_failures + nodemend_unknowns > 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: 'The check {{ $labels.watch }} cannot tell whether {{ $labels.host }} is in sync'

      - alert: NodemendNotCompared
        expr: nodemend_uncompared > 0
        for: 1d
        labels: { severity: info }
        annotations:
          summary: 'The check {{ $labels.watch }} leaves out part of {{ $labels.host }}; it may need nodemend drift --record'

      # Make it longer than your interval.
      - alert: NodemendCheckOverdue
        expr: time() - nodemend_last_check_timestamp_seconds > 2 * 3600
        labels: { severity: warning }
        annotations:
          summary: 'The check {{ $labels.watch }} last ran {{ $value | humanizeDuration }} ago'

      - alert: NodemendCertificateExpiring
        expr: min without (path) (nodemend_certificate_expiry_timestamp_seconds) - time() < 30 * 86400
        labels: { severity: warning }
        annotations:
          summary: 'A certificate of {{ $labels.host }} has less than 30 days left; run nodemend run renew-certs'

      # For a daily backup. A cluster without any backup has no series; absent() with its id would catch that too.
      - alert: NodemendBackupOverdue
        expr: time() - max by (cluster) (nodemend_last_backup_timestamp_seconds) > 26 * 3600
        labels: { severity: warning }
        annotations:
          summary: 'The newest backup of cluster {{ $labels.cluster }} is {{ $value | humanizeDuration }} old; run nodemend run backup-etcd'
