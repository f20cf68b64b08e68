argument_specs:
  free-disk:
    options:
      include_audit_logs:
        type: bool
        default: false
        description: Also delete the audit logs of auditd and the API server.
