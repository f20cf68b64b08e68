argument_specs:
  upgrade-cluster:
    options:
      version:
        type: str
        required: true
        description: The version of Kubernetes to reach, such as `1.34.3`.
      batch:
        type: str
        default: 1
        description: >-
          How many workers go at a time: a count, or a percentage such as `25%`. The inventory cannot set it.
      package_repository:
        type: str
        description: The URL of a mirror of pkgs.k8s.io. By default, each host's own repository.
      binaries_dir:
        type: str
        description: A folder on this machine with the programs of each version, in place of packages.
      skip_checks:
        type: list
        choices: [flags, apis, runtime, etcd, budgets, doctor]
        default: []
        description: Checks before the upgrade to leave out.
      allow_installer:
        type: list
        choices: [kubespray, cluster-api]
        description: Upgrade a cluster that this tool manages.
      upgrade_ignore_preflight_errors:
        type: list
        description: Checks of `kubeadm upgrade` to ignore, such as `CoreDNSUnsupportedPlugins`.
      backup_dir:
        type: str
        description: The folder on this machine that takes the backup. By default, `backups` in the state folder.
      backup_recipient:
        type: list
        elements: str
        description: Public keys of age, for which the backup is encrypted.
