import type { PlayDefaults, RunSettings } from '../../model/options.ts'
import { isBundled } from '../../playbook/bundled.ts'
import type { Play, Playbook } from '../../playbook/model.ts'

export interface Given {
  playbook: Playbook
  settings: RunSettings
}

/** A repair, a copy of one and a rollback take the same course whatever ansible.cfg says. */
export function playDefaultsOf({ playbook, settings }: Given, play: Play): PlayDefaults {
  const isOwn = playbook.plays.includes(play.round?.of ?? play) && !play.spec?.original && !isBundled(play.place.file)
  return (isOwn && settings.plays) || {}
}

/** Facts pass from one play to the next, so these hold only if they hold for every play. */
export function factDefaultsOf(given: Given): Pick<PlayDefaults, 'factCache' | 'injectsFacts'> {
  const all = given.playbook.plays.map((play) => playDefaultsOf(given, play))
  return (all.every((defaults) => defaults === all[0]) && all[0]) || {}
}
