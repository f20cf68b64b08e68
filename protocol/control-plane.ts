/** Its static pods, in the order in which they depend on each other. */
export const CONTROL_PLANE = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kube-scheduler']

/** kubeadm's name for the volume of a member's data. */
export const ETCD_VOLUME = 'etcd-data'

interface Component {
  /** A mapping up to v1beta3, a list from v1beta4. */
  extraArgs?: Record<string, string> | { name: string; value: string }[]
  extraEnvs?: { name: string; value?: string; valueFrom?: unknown }[]
  extraVolumes?: ExtraVolume[]
}

export interface ExtraVolume {
  name: string
  hostPath: string
  mountPath: string
  readOnly?: boolean
  pathType?: string
}

/** kubeadm's settings for the cluster. They travel whole; these are the fields that nodemend reads. */
export interface ClusterConfiguration {
  apiVersion: string
  kubernetesVersion?: string
  controlPlaneEndpoint?: string
  networking?: { serviceSubnet?: string; dnsDomain?: string }
  apiServer?: Component & { certSANs?: string[] }
  controllerManager?: Component
  scheduler?: Component
  etcd?: {
    local?: Component & { dataDir?: string; serverCertSANs?: string[]; peerCertSANs?: string[] }
    external?: { endpoints?: string[]; caFile?: string; certFile?: string; keyFile?: string }
  }
}

/** The group in admin.conf's certificate since 1.29, and the name of its ClusterRoleBinding. */
export const ADMIN_GROUP = 'kubeadm:cluster-admins'

/** One way in which a static pod differs from what kubeadm would write. */
export interface PodEdit {
  /** A flag, volume, mount, variable or container, by its name; or else `main`, `spec` or `metadata` and a field below that. */
  at: string[]
  /** A flag has the list of its values. Absent for what was removed. */
  value?: unknown
}

export interface ComponentSettings {
  /** No values remove a flag. */
  flags: Record<string, string[]>
  /** By their names. `null` removes one. */
  volumes: Record<string, ExtraVolume | null>
}
