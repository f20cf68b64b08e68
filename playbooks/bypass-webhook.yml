# Let requests through that a broken admission webhook blocks, without deleting it.
#
# For "failed calling webhook". The failurePolicy of that one configuration becomes Ignore: what the webhook guards
# passes unchecked while it is broken, and is checked again once it answers. A rollback restores the policy.
#
# Variables, set with -e:
#   webhook=NAME  The configuration, such as ingress-nginx-admission, or the one webhook that the error names.

- name: Bypass a webhook
  hosts: all
  become: true
  gather_facts: false
  any_errors_fatal: true
  run_once: true
  vars:
    nodemend_can_leave_out_hosts: true
  tasks:
    - name: Require its name
      assert:
        that: webhook | default('') | length > 0
        fail_msg: Say which, as in `-e webhook=ingress-nginx-admission`. `nodemend doctor --only webhook` finds the broken ones.
        quiet: true

    - name: Show the plan and ask
      confirm:
        prompt: Let these requests pass unchecked?

    - name: Set its failurePolicy to Ignore
      bypass_webhook:
        name: '{{ webhook }}'
