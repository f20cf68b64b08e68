import { defineSpec } from '#protocol/spec.ts'

export const dropReleases = defineSpec({
  name: 'drop_releases',
  about: 'Deletes the programs that `fetch_release` has put into the state folder. It does not count as a change.',
  args: {},
})
