import type { VNode } from 'preact';
import type { ApiOptions, ApiStatus } from '../../schemas.ts';
import { crawlPath, read, send } from '../api.ts';
import { useAction } from '../loading.ts';
import { ActionResult, Card } from '../parts/blocks.tsx';
import { formatCount, readable } from '../parts/labels.tsx';
import { type Column, Table } from '../parts/table.tsx';
import type { ViewProps } from './view.ts';

type Trap = ApiStatus['traps'][number];

export function Traps({ name, status }: ViewProps): VNode {
  const action = useAction();
  const overrule = async ({ pattern }: Trap): Promise<string> => {
    const path = crawlPath(name, 'options');
    const { options, revision } = await read<ApiOptions>(path);
    await send('PATCH', path, { options: { notTrap: [options.notTrap ?? [], pattern].flat() }, revision });
    return `Queued what matches ${pattern}`;
  };
  const button = (trap: Trap): VNode => (
    <button type="button" class="small" aria-busy={action.isBusy} onClick={() => action.run(() => overrule(trap))}>
      Fetch these
    </button>
  );
  const evidence = ({ host, shape, detail }: Trap): VNode => (
    <>
      <strong>{readable(host + shape)}</strong>
      <p class="help minor">{detail}</p>
    </>
  );
  const columns: Column<Trap>[] = [
    ['Shape', evidence, 'main'],
    ['Skipped', ({ skipped }) => formatCount(skipped), 'number'],
    ['', button],
  ];
  return (
    <Card title="Traps" aside={<ActionResult action={action} />}>
      <Table rows={status.traps} columns={columns} keyOf={({ host, shape }) => host + shape} />
    </Card>
  );
}
