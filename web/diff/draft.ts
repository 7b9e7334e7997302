// What a reviewer has marked in a patch and not yet sent: comments on lines, and hunks to drop.
import { createContext, useContext } from "react";
import type { HunkIndex } from "../../src/patch/drop-hunks.js";
import type { Attempt } from "../api/types.js";
import { keep, kept, useKept } from "../tab-state.js";
import { anchorOf, type Line } from "./files.js";
import { seek } from "./seek.js";

export interface Comment {
  /** Its text is kept apart under this key, so that typing draws no diff anew. */
  key: string;
  path: string;
  anchor: string;
  /** The place and the code, in words for the patch's author. */
  heading: string;
}

export const draftName = ({ run_id, number }: Attempt) => `draft.${run_id}.${number}`;

/** Undefined where a patch is only shown. */
export const DraftName = createContext<string | undefined>(undefined);

export function useDraft(name: string) {
  const [comments, setComments] = useKept<Comment[]>(`${name}.comments`, []);
  const [dropped, setDropped] = useKept<HunkIndex[]>(`${name}.dropped`, []);
  const isSame = (a: HunkIndex) => (b: HunkIndex) => a.file === b.file && a.hunk === b.hunk;
  return {
    comments,
    dropped,
    isDropped: (index: HunkIndex) => dropped.some(isSame(index)),
    toggleDropped(index: HunkIndex) {
      setDropped(dropped.some(isSame(index)) ? dropped.filter((each) => !isSame(index)(each)) : [...dropped, index]);
    },
    clearDropped: () => setDropped(undefined),
    addComment(path: string, line: Line) {
      const anchor = anchorOf(line);
      const key = `${name}.${anchor}.${path}`;
      const place = line.after ? `${path}:${line.after}` : `${path}, removed line ${line.before}`;
      const heading = `${place}\n> ${line.text.trim().slice(0, 200)}`;
      setComments([...comments.filter((each) => each.key !== key), { key, path, anchor, heading }]);
      seek(key);
    },
    removeComments(gone: readonly Comment[]) {
      for (const { key } of gone) keep(key, undefined);
      setComments(comments.filter((each) => !gone.includes(each)));
    },
  };
}

export type Draft = ReturnType<typeof useDraft>;

export function useDraftHere(): Draft | undefined {
  const name = useContext(DraftName);
  const draft = useDraft(name ?? "");
  return name === undefined ? undefined : draft;
}

/** The note, and then each comment that has a text under its place. */
export function correctionOf(note: string | undefined, comments: readonly Comment[]): string {
  const written = comments.flatMap(({ key, heading }) => {
    const text = kept<string>(key)?.trim();
    return text ? `${heading}\n${text}` : [];
  });
  return [note?.trim(), ...written].filter(Boolean).join("\n\n");
}
