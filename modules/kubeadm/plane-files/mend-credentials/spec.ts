import { defineSpec, defineStep, optional, signature, text } from '#protocol/spec.ts'
import { preflight } from '../../arguments.ts'

/** What a host needs of a control plane, besides the address of the API. Nothing in it or in the answers is secret. */
export interface Question {
  /** The CA certificates that it has lost, such as `etcd/ca.crt`. */
  authorities: string[]
  /** Its kubelet has a new key. `node` is only what the host says that it is called. */
  kubelet?: { node: string; publicKey: string }
}

/** One host's. The host that has asked takes only what fits its own files. */
export interface Loan {
  authorities: Record<string, string>
  server?: string
  certificate?: string
}

export const mendCredentials = defineSpec({
  name: 'mend_credentials',
  about:
    "Makes each of kubeadm's certificates and kubeconfigs again that is lost or does not fit, and kubelet's too. It " +
    'restarts kubelet for them, and the static pods that have ended. It never makes a key that control planes share.',
  args: {
    node_name: optional(text, "The name of the host's Node, where the inventory does not show it."),
    preflight,
  },
  returns: {
    kubeconfigs: "The paths of those that it has mended, and kubelet's if it has restarted that.",
    kubelet: 'Whether it has restarted kubelet.',
    pods: 'For `static_pods`: those that use a new file, and should work now.',
    restarts_etcd: 'Whether that would restart a member that runs.',
  },
  agent: signature<
    { loans?: Loan[] },
    { question?: Question; kubeconfigs?: string[]; kubelet?: boolean; pods?: string[]; restarts_etcd?: boolean }
  >(),
})

/** With `addresses`, it signs only if the cluster's Node of that name has one of them. */
export const lendCredentials = defineStep<
  { authorities: string[]; kubelet?: { node: string; publicKey: string; addresses?: string[] } },
  Loan
>('lend_credentials')
