- name: Gather the settings of each node
  set_fact:
    reconfigure_node:
      node: '{{ kubeadm_node.name }}'
      settings:
        etcd:
          flags: '{{ etcd_args }}'
          feature_gates: '{{ etcd_feature_gates }}'
          volumes: '{{ etcd_volumes }}'
        kube-apiserver:
          flags: '{{ apiserver_args }}'
          feature_gates: '{{ apiserver_feature_gates }}'
          volumes: '{{ apiserver_volumes }}'
        kube-controller-manager:
          flags: '{{ controller_manager_args }}'
          feature_gates: '{{ controller_manager_feature_gates }}'
          volumes: '{{ controller_manager_volumes }}'
        kube-scheduler:
          flags: '{{ scheduler_args }}'
          feature_gates: '{{ scheduler_feature_gates }}'
          volumes: '{{ scheduler_volumes }}'
        kubelet:
          config: '{{ kubelet_config }}'
          feature_gates: '{{ kubelet_feature_gates }}'

- name: List the components that have any
  set_fact:
    reconfigure_components: >-
      {%- set names = [] -%}
      {%- for name, given in reconfigure_node.settings.items() if given.values() | select | list -%}
        {%- set _ = names.append(name) -%}
      {%- endfor -%}
      {{ names }}

- name: Require a setting
  assert:
    that: >-
      ansible_play_hosts | map('extract', hostvars, 'reconfigure_components') | flatten is truthy
      or control_plane_files is truthy or kube_proxy_config is truthy or kube_proxy_feature_gates is truthy
    fail_msg: Nothing is to be set. `nodemend playbooks reconfigure` lists the variables, such as apiserver_args.
    quiet: true
  run_once: true
