import { defaulted, flag, listOf, optional, text } from '#protocol/spec.ts'

export const ignore_preflight_errors = defaulted(listOf(text), [], 'Checks of `kubeadm join` to skip.')
export const rejoin = defaulted(flag, true, 'Whether the node is to join again.')
export const fresh_manifests = optional(flag, "Have kubeadm write new static pod manifests, without the node's edits.")
export const fresh_kubelet_config = optional(flag, "Give kubelet the cluster's config.yaml, without the node's edits.")
