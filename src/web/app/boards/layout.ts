import { graphlib, layout } from '@dagrejs/dagre';

export const NODE = { width: 216, height: 76 };
const GAP = { across: 56, down: 16 };
const LOOSE_COLUMNS = 4;

interface Point {
  x: number;
  y: number;
}

export interface Drawing {
  width: number;
  height: number;
  /** Each task's top left corner. */
  places: Map<string, Point>;
  edges: { from: string; to: string; path: string }[];
}

/** Needs stand to the left of what needs them. Tasks that have nothing to do with any other stand in rows below. */
export function draw(tasks: { id: string; needs: string[] }[]): Drawing {
  // The library keeps nodes in plain objects, where an id such as "constructor" would go wrong.
  const keys = new Map(tasks.map(({ id }, index) => [id, `task${index}`]));
  const keyOf = (id: string) => keys.get(id) ?? '';
  const pairs = tasks.flatMap(({ id, needs }) => needs.filter(keyOf).map((from) => ({ from, to: id })));
  const linked = new Set(pairs.flatMap(({ from, to }) => [from, to]));

  const graph = new graphlib.Graph().setGraph({ rankdir: 'LR', nodesep: GAP.down, ranksep: GAP.across });
  for (const { id } of tasks) if (linked.has(id)) graph.setNode(keyOf(id), { ...NODE });
  // Of equals, the library puts the last on top.
  for (const { from, to } of pairs.toReversed()) graph.setEdge(keyOf(from), keyOf(to), {});
  layout(graph);

  const centre = (id: string): Point => graph.node(keyOf(id));
  const side = (id: string, sign: 1 | -1) => ({ x: centre(id).x + (sign * NODE.width) / 2, y: centre(id).y });
  const places = new Map([...linked].map((id) => [id, { x: side(id, -1).x, y: centre(id).y - NODE.height / 2 }]));
  const edges = pairs.map(({ from, to }) => {
    // After the end at each node, the points alternate: between two columns, and level with a column.
    const points: Point[] = graph.edge(keyOf(from), keyOf(to)).points.slice(1, -1);
    const passes = points.filter((_, index) => index % 2 === 1);
    const around = passes.flatMap(({ x, y }) => [-1, 1].map((sign) => ({ x: x + (sign * NODE.width) / 2, y })));
    return { from, to, path: curveThrough([side(from, 1), ...around, side(to, -1)]) };
  });

  const top = linked.size > 0 ? graph.graph().height + 2 * GAP.down : 0;
  for (const [index, { id }] of tasks.filter(({ id }) => !linked.has(id)).entries()) {
    const [column, row] = [index % LOOSE_COLUMNS, Math.floor(index / LOOSE_COLUMNS)];
    places.set(id, { x: column * (NODE.width + GAP.across), y: top + row * (NODE.height + GAP.down) });
  }
  const furthest = (axis: keyof Point) => Math.max(0, ...[...places.values()].map((place) => place[axis]));
  return {
    width: furthest('x') + NODE.width,
    height: Math.max(top - 2 * GAP.down, furthest('y') + NODE.height),
    places,
    edges,
  };
}

const curveThrough = (points: Point[]): string =>
  points
    .map(({ x, y }, index) => {
      const last = points[index - 1];
      return last ? `C${(last.x + x) / 2},${last.y} ${(last.x + x) / 2},${y} ${x},${y}` : `M${x},${y}`;
    })
    .join(' ');
