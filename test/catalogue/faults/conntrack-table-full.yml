about: An ingress controller's connections have filled the node's conntrack table.
source: https://github.com/kubernetes/kubernetes/issues/71261
facts:
  w2: { limits: [{ setting: net.netfilter.nf_conntrack_max, used: 131070, max: 131072 }] }
cause: { check: conntrack-limit, host: w2, says: run out of conntrack entries }
repair: prepare-node
