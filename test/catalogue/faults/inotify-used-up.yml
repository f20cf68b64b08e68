about: A log shipper holds root's inotify instances, and kubelet cannot start cAdvisor.
source: https://github.com/kubernetes/kubernetes/issues/58081
facts:
  w1:
    system.kubelet: activating (auto-restart)
    limits:
      - setting: fs.inotify.max_user_instances
        used: 125
        max: 128
        refusal: '"Failed to start cAdvisor" err="inotify_init: too many open files"'
        users: [{ name: promtail, amount: 96 }]
cause: { check: inotify-limit, host: w1, says: promtail }
repair: prepare-node
