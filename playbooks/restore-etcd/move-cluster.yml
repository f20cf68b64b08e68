- import_role: { name: addresses, tasks_from: update-cluster-objects }

- import_role: { name: addresses, tasks_from: move-workers }

- import_role: { name: addresses, tasks_from: verify-addresses }

- import_role: { name: addresses, tasks_from: close-mapping }
