# Remove the proxy variables that kubeadm copied into the control plane and kube-proxy.
#
# For a cluster where `kubectl logs` or admission webhooks fail with "proxyconnect tcp", or where kube-proxy and the
# CNI have lost the API, although every node is Ready. Each API server is restarted once, one at a time.
#
# Variables, set with -e:
#   proxy_scope=cluster  Static pods, kube-proxy and kubeadm-config. This is the default.
#   proxy_scope=all      Also kubelet, the container runtime, /etc/environment and /etc/profile.d.
#                        Services whose settings change are restarted. Image pulls may need that proxy.
#   proxy_mode=purge     Remove every variable whose name ends in _proxy. This is the default.
#   proxy_mode=repair    Keep the proxy, and add the cluster's own addresses and names to no_proxy.
#   proxy_url=URL        Repair, and move the proxy to this URL.

- name: Check every host
  hosts: all
  become: true
  gather_facts: false
  any_errors_fatal: true
  vars:
    nodemend_can_leave_out_hosts: true
  tasks:
    - name: Check the variables
      assert:
        that:
          - proxy_scope | default('cluster') in ['cluster', 'all']
          - proxy_mode | default('purge') in ['purge', 'repair']
          - proxy_url is undefined or proxy_url is match('(https?|socks5h?)://.')
          - proxy_url is undefined or proxy_mode | default('repair') == 'repair'
        fail_msg: proxy_scope is cluster or all, proxy_mode is purge or repair, and proxy_url is a whole URL to repair with.
        quiet: true
      run_once: true

    - name: Find out what each host is
      node_info:

    - name: Refuse a second manifest for the same pod
      check_manifests:

    - name: List the destinations inside the cluster
      proxy_exemptions:
      register: proxy_exempt

    - name: Sort the hosts into control planes and workers
      group_by:
        key: "{{ 'proxy_control_planes' if kubeadm_node.control_plane or 'etcd' in kubeadm_node.roles else 'proxy_workers' }}"
      changed_when: false

    - name: Require a control plane, unless only the hosts' own files are to be purged
      assert:
        that: >-
          groups.proxy_control_planes is defined or
          (proxy_scope | default('') == 'all' and proxy_mode | default('') != 'repair' and proxy_url is undefined)
        fail_msg: None of these hosts has an API server manifest. Add a control plane to the inventory and to --limit.
        quiet: true
      run_once: true

    - name: Merge what the hosts know into one no_proxy
      set_fact:
        proxy_no_proxy: >-
          {{ (groups.proxy_control_planes | default([]) + groups.proxy_workers | default([]))
             | map('extract', hostvars, ['proxy_exempt', 'no_proxy']) | flatten | unique | list }}
      run_once: true

    - name: Check that etcd can spare each member that is to restart
      proxy_in_static_pods:
        mode: &mode '{{ proxy_mode | default(omit) }}'
        url: &url '{{ proxy_url | default(omit) }}'
        no_proxy: &no-proxy '{{ proxy_no_proxy }}'
        preflight: true

    - name: Show the plan and ask
      confirm:
        prompt: Change the proxy settings as shown?

- name: Mend the control planes and etcd hosts, one at a time
  hosts: proxy_control_planes
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Take the cluster's lock, if the API answers
      cluster_lock: { optional: true }

    - &host-files
      name: Look after the files of services and login shells
      proxy_in_host_files:
        scope: "{{ proxy_scope | default('cluster') }}"
        mode: *mode
        url: *url
        no_proxy: *no-proxy

    - &static-pods
      name: Edit the static pods and wait for their new processes
      proxy_in_static_pods: &settings
        mode: *mode
        url: *url
        no_proxy: *no-proxy

- name: Mend the workers
  hosts: proxy_workers
  # A restart of Docker takes the node's pods with it.
  serial: "{{ 1 if proxy_scope | default('') == 'all' else '100%' }}"
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - *host-files
    - *static-pods

- name: Mend the cluster's objects and prove the cure
  hosts: proxy_control_planes
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Edit kubeadm-config, so that an upgrade keeps the cure
      proxy_in_kubeadm_config: *settings
      run_once: true

    - name: Edit kube-proxy and wait until it has rolled
      proxy_in_kube_proxy: *settings
      register: proxy_kube_proxy
      run_once: true

    - name: Restart CNI pods that were crash-looping for want of kube-proxy
      restart_crashing_cni:
        any_age: '{{ proxy_kube_proxy is changed }}'
      run_once: true

    - name: Fetch pod logs through each API server
      verify_logs:
