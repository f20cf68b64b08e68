import { defineSpec, optional, signature, text } from '#protocol/spec.ts'
import { preflight } from '../../arguments.ts'

export const mendManifests = defineSpec({
  name: 'mend_manifests',
  about:
    'Rebuilds a manifest of the control plane that is lost or damaged, removes or corrects what its component rejects, ' +
    'and mounts the files that its flags name. It refuses if all that it finds is for a person to decide.',
  args: {
    etcd_data_dir: optional(
      text,
      "The folder of etcd's data, if etcd's manifest is lost and that is not /var/lib/etcd.",
    ),
    preflight,
  },
  returns: {
    mended: 'The components whose manifests it has changed.',
    pods: 'For `static_pods`: those that should work now.',
  },
  agent: signature<{ earlier?: string[] }, { mended: string[]; pods: string[] }>(),
})
