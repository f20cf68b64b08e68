import type { Action } from '#controller/run/executor/action.ts'
import { inHex } from '#protocol/etcd-members.ts'
import { settingsByHost, surveyHosts } from '../survey.ts'
import { decide } from './decide.ts'
import type * as specs from './spec.ts'

export const checkEtcdReplacement: Action<typeof specs.checkEtcdReplacement> = async (args, context) => {
  const { freshest, targets, rejoin, remove, lines, warnings } = decide(await surveyHosts(context, 'all'), args)
  return {
    result: {
      freshest: freshest.host,
      targets: targets.map(({ host }) => host),
      rejoin: rejoin.map(({ host }) => host),
      settings: settingsByHost(rejoin),
      remove: remove.map(({ id }) => inHex(id)),
    },
    message: lines.join('\n') || undefined,
    warnings,
  }
}
