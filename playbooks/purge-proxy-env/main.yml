# Remove the proxy variables that kubeadm copied into the control plane and kube-proxy.
#
# For a cluster where `kubectl logs` or admission webhooks fail with "proxyconnect tcp", or where kube-proxy and the
# CNI have lost the API, although every node is Ready. Each API server is restarted once, one at a time.

- name: Check every host
  hosts: all
  validate_argspec: purge-proxy-env
  become: true
  gather_facts: false
  any_errors_fatal: true
  vars:
    nodemend_can_leave_out_hosts: true
  tasks:
    - import_tasks: check-proxy-settings.yml

    - name: Show the plan and ask
      confirm:
        prompt: Change the proxy settings as shown?

- name: Repair the control planes and etcd hosts, one at a time
  hosts: nodemend_control_planes
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Take the cluster's lock, if the API answers
      cluster_lock: { optional: true }

    - import_role: { name: hooks, tasks_from: before_drain }
    - import_tasks: edit-proxy-on-host.yml
    - import_role: { name: hooks, tasks_from: after_return }

- name: Repair the workers
  hosts: nodemend_workers
  # A restart of Docker takes the node's pods with it.
  serial: "{{ 1 if 'proxy_scope_all' in groups else '100%' }}"
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_role: { name: hooks, tasks_from: before_drain }
      when: proxy_scope == 'all'

    - import_tasks: edit-proxy-on-host.yml

    - import_role: { name: hooks, tasks_from: after_return }
      when: proxy_scope == 'all'

- name: Repair the cluster's objects, and verify
  hosts: nodemend_control_planes
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Edit kubeadm-config, so that an upgrade keeps the repair
      proxy_in_kubeadm_config:
        mode: '{{ proxy_mode | default(omit) }}'
        url: '{{ proxy_url | default(omit) }}'
        no_proxy: '{{ proxy_no_proxy }}'
      run_once: true

    - name: Edit kube-proxy and wait until it has rolled
      proxy_in_kube_proxy:
        mode: '{{ proxy_mode | default(omit) }}'
        url: '{{ proxy_url | default(omit) }}'
        no_proxy: '{{ proxy_no_proxy }}'
      register: proxy_kube_proxy
      run_once: true

    - name: Restart CNI pods that were crash-looping without kube-proxy
      restart_crashing_cni:
        any_age: '{{ proxy_kube_proxy is changed }}'
      run_once: true

    - name: Fetch pod logs through each API server
      verify_logs:
