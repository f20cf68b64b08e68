# Let requests through that a broken admission webhook blocks, without deleting it.
#
# For "failed calling webhook". The failurePolicy of that one configuration becomes Ignore: what the webhook guards
# passes unchecked while it is broken, and is checked again once it answers. A rollback restores the policy.

- name: Bypass a webhook
  hosts: all
  validate_argspec: bypass-webhook
  become: true
  gather_facts: false
  any_errors_fatal: true
  run_once: true
  vars:
    nodemend_can_leave_out_hosts: true
  tasks:
    - name: Show the plan and ask
      confirm:
        prompt: Let these requests pass unchecked?

    - name: Set its failurePolicy to Ignore
      bypass_webhook:
        name: '{{ webhook }}'
