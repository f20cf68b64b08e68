about: An operator was removed before its objects, so nothing takes their finalizer off.
facts:
  cp1:
    terminating:
      - name: shop
        since: 1700000000000
        obstacles:
          - 'Some resources are remaining: configmaps. has 1 resource instances'
          - 'Some content in the namespace has finalizers remaining: example.com/keep in 1 resource instances'
cause: { check: stuck-namespace, says: example.com/keep }
