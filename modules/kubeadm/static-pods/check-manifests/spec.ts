import { defineSpec } from '#protocol/spec.ts'

export const checkManifests = defineSpec({
  name: 'check_manifests',
  about:
    'Fails if two files define the same static pod, as a backup left among the manifests does, or if one is held stopped.',
  args: {},
})
