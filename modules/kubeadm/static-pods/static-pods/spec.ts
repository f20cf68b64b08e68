import { defaulted, defineSpec, flag, integer, listOf, oneOf, optional, text } from '#protocol/spec.ts'

export const staticPods = defineSpec({
  name: 'static_pods',
  about:
    'Makes static pods run as their files say, and waits until they are healthy. It restarts a pod that has ended or ' +
    'is older than its certificates or kubeconfig. After a changed manifest it waits for kubelet. An etcd that is a ' +
    'systemd unit is treated like its pod. It needs no API.',
  args: {
    components: optional(
      listOf(text),
      "The pods' names. By default, those of the control plane, and any other that is older than a credential which it mounts.",
    ),
    state: optional(
      oneOf('stopped', 'started'),
      '`stopped` ends the named `components` and holds them stopped, across reboots too. Only `started` or a rollback starts them again. A kubelet that does not let go of a pod is restarted.',
    ),
    restart: defaulted(flag, false, 'Restart them even if they run as their files say.'),
    healthy: defaulted(flag, true, 'Wait for health too. Turn it off while etcd cannot have quorum yet.'),
    timeout: defaulted(integer, 240, 'Seconds to wait for each.'),
  },
  returns: { differences: 'For each pod that differed from its files, how.' },
  restarts: ({ restart }) => restart === true,
})
