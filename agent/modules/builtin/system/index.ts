import type { Modules } from '../../module.ts'
import { apt, aptRefresh } from './apt.ts'
import { command, shell } from './command.ts'
import { dnf, dnfRefresh } from './dnf.ts'
import { modprobe } from './modprobe.ts'
import { packageManager } from './programs.ts'
import { endBoot, noteBoot } from './reboot.ts'
import { runScript } from './run-script.ts'
import { setup } from './setup.ts'
import { sysctl } from './sysctl.ts'
import { systemd } from './systemd.ts'
import { waitFor } from './wait-for.ts'

export const modules: Modules = {
  command,
  shell,
  run_script: runScript,
  systemd,
  sysctl,
  modprobe,
  package_manager: (_args, { files }) => ({ result: { name: packageManager(files) } }),
  apt,
  apt_refresh: aptRefresh,
  dnf,
  dnf_refresh: dnfRefresh,
  note_boot: noteBoot,
  end_boot: endBoot,
  wait_for: waitFor,
  ping: ({ data }: { data: string }) => ({ result: { ping: data } }),
  setup,
}
