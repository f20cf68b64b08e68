- name: Let pods be created while the policy webhook is down
  bypass_webhook:
    name: kyverno-resource-validating-webhook-cfg
  run_once: true
