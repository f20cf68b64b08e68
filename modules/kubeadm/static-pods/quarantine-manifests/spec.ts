import { defineSpec } from '#protocol/spec.ts'

export const quarantineManifests = defineSpec({
  name: 'quarantine_manifests',
  about:
    'Moves into the journal each file that defines the same static pod as another. `NAME.yaml` is the one that stays. kubelet is stopped until the block ends, so that it does not end the pod.',
  args: {},
  returns: { pods: 'The names of the pods that had a second manifest.' },
})
