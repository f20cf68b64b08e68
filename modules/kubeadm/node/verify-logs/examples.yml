- name: Verify that `kubectl logs` works through each API server
  verify_logs:
