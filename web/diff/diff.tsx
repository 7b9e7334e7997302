import { useDeferredValue, useMemo } from "react";
import { groupBy } from "../../src/core/collections.js";
import { counted, visible } from "../format.js";
import { Choice, Empty, Loaded, Output } from "../parts/basics.js";
import { Button } from "../parts/button.js";
import { remember, useMedia, useRemembered } from "../preferences.js";
import { useKept } from "../tab-state.js";
import { Deferred, inBlocks } from "./deferred.js";
import { File, heightOf, Size } from "./file.js";
import type { DiffFile } from "./files.js";
import type { Layout } from "./lines.js";
import type { Reading } from "./reading.js";
import { byAttention, type Remark } from "./remarks.js";
import { useSought } from "./seek.js";

const FILES_PER_BLOCK = 10;

const LAYOUTS = [
  ["unified", "Unified"],
  ["split", "Split"],
] as const;

function save(file: Blob, name: string): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

interface FilesProps {
  files: DiffFile[];
  remarks: Remark[];
  layout: Layout;
  filter: string;
}

function Files({ files, remarks, layout, filter }: FilesProps) {
  const sought = useSought();
  const byPath = useMemo(() => groupBy(remarks, ({ path }) => path), [remarks]);
  const blocks = useMemo(() => {
    const matching = files.filter(({ path }) => path.toLowerCase().includes(filter));
    return inBlocks(byAttention(matching, byPath), FILES_PER_BLOCK);
  }, [files, byPath, filter]);
  const soughtPath = sought && remarks.find(({ id }) => id === sought)?.path;
  if (blocks.length === 0) return <Empty title="No changed file has that in its path." />;
  return blocks.map(([start, block]) => (
    <Deferred
      key={start}
      className="stack files"
      height={block.reduce((sum, file) => sum + heightOf(file), 0)}
      isEager={start === 0 || block.some(({ path }) => path === soughtPath)}
    >
      {() =>
        block.map((file, at) => (
          <File
            key={file.index}
            file={file}
            layout={layout}
            remarks={byPath.get(file.path) ?? []}
            isFirst={!start && !at}
          />
        ))
      }
    </Deferred>
  ));
}

export const fileFilterOf = (name: string) => `files.${name}`;

/** `isCompact` leaves out the controls, for a patch that stands beside another. */
export function Diff({ reading, isCompact = false }: { reading: Reading; isCompact?: boolean }) {
  const { name, query, remarks } = reading;
  const canSplit = useMedia("(min-width: 860px)") && !isCompact;
  const layout = useRemembered("layout") === "split" && canSplit ? "split" : "unified";
  const [typed, setTyped] = useKept(fileFilterOf(name), "");
  const filter = useDeferredValue(isCompact ? "" : typed.trim().toLowerCase());
  return (
    <Loaded query={query}>
      {({ file, text, files }) => (
        <>
          {!isCompact && (
            <div className="toolbar">
              {files ? (
                <span className="muted">
                  {counted(files.length)} {files.length === 1 ? "file" : "files"} <Size files={files} />
                </span>
              ) : (
                <span className="muted">The patch as it was given</span>
              )}
              {files && files.length > FILES_PER_BLOCK && (
                <input
                  type="search"
                  aria-label="Filter files"
                  placeholder="Filter files"
                  value={typed}
                  onChange={({ target }) => setTyped(target.value)}
                />
              )}
              {canSplit && files && (
                <Choice label="Layout" value={layout} options={LAYOUTS} onChange={(next) => remember("layout", next)} />
              )}
              <Button onClick={() => save(file, `${name}.patch`)}>Save patch</Button>
            </div>
          )}
          {files ? (
            // Another layout starts from nothing drawn, so changing it costs no more than opening the diff.
            <Files key={layout} {...{ files, remarks, layout, filter }} />
          ) : (
            <Output text={visible(text.replaceAll("\r\n", "\n")) || "It is empty."} />
          )}
        </>
      )}
    </Loaded>
  );
}
