import { defineSpec, signature } from '#protocol/spec.ts'
import { ignore_preflight_errors } from '../arguments.ts'
import type { ClusterView } from '../model.ts'

export const pullImages = defineSpec({
  name: 'pull_images',
  about: 'Pulls the images that a control plane needs to join again, before it is reset.',
  args: { ignore_preflight_errors },
  agent: signature<{ view: ClusterView }>(),
})
