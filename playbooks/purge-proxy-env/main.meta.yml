argument_specs:
  purge-proxy-env:
    options:
      proxy_scope:
        type: str
        choices: [cluster, all]
        default: cluster
        description: >-
          `cluster` edits the static pods, kube-proxy and kubeadm-config. `all` also edits kubelet, the container
          runtime, /etc/environment and /etc/profile.d, and restarts the services whose settings change. Image pulls
          may need that proxy.
      proxy_mode:
        type: str
        choices: [purge, update, repair]
        description: >-
          `purge` removes every variable whose name ends in `_proxy`, in any case. `update` keeps the proxy, and adds
          the cluster's own addresses and names to `no_proxy`; `repair` is another name for it. The default is
          `purge`, or `update` with `proxy_url`.
      proxy_url:
        type: str
        description: Keep the proxy, and move it to this URL, such as `http://proxy.example:3128`.
