# Free the pod addresses that are still reserved for sandboxes which are gone.
#
# For "no IP addresses available in range set". It deletes only the reservations that the runtime does not know, and
# keeps copies for a rollback. It restarts nothing, and needs no API.

- name: Check every host
  hosts: all
  validate_argspec: release-pod-addresses
  become: true
  gather_facts: false
  any_errors_fatal: true
  vars:
    nodemend_can_leave_out_hosts: true
  tasks:
    - name: Show the plan and ask
      confirm:
        prompt: Release these addresses?

- name: Release the addresses
  hosts: all
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Delete the reservations whose sandbox is gone
      release_pod_addresses:
