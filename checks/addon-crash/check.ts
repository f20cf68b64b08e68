import { defineCheck, PART } from '#controller/doctor/check.ts'
import { crashDrafts, type Component } from '../shared/crashes/draft.ts'
import { ANY_LINES } from '../shared/known-lines/any.ts'
import { explanationsOf, repairsIn } from '../shared/known-lines/known-line.ts'
import { ADDON_LINES } from '../shared/known-lines/network.ts'

const LINES = [...ADDON_LINES, ...ANY_LINES]
/** Each needs those before it. */
const ADDONS = ['kube-proxy', 'cni', 'coredns']

export default defineCheck({
  id: 'addon-crash',
  finds: "why kube-proxy, CoreDNS or a CNI's pod has ended or keeps restarting, from its log",
  after: ['control-plane-health'],
  explains: explanationsOf(ADDON_LINES),
  repairs: repairsIn(LINES),
  needs: ['podCrashes'],
  evaluate: (node, facts) =>
    ADDONS.flatMap((addon) =>
      (node.podCrashes ?? [])
        .filter(({ kind }) => kind === addon)
        .flatMap((crash) => crashDrafts(crash, node, facts, componentOf(addon))),
    ),
})

function componentOf(addon: string): Component {
  return {
    lines: LINES,
    breaks: addon === 'cni' ? [addon, PART.readiness] : [addon],
    follows: [addon],
    needs: {
      follows: [PART.kubelet, PART.runtime, ...ADDONS.slice(0, ADDONS.indexOf(addon))],
      followsAnywhere: [PART.endpoint, PART.storage],
    },
  }
}
