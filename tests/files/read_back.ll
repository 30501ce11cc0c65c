; Two nests walk one buffer in rows of different lengths. Once their loops are merged they look alike, but the
; second must still see what the first has stored.
; RUN: --cost aie2
; SAYS: vectorized
define void @twice(ptr noalias %in, ptr noalias %between, ptr noalias %out) {
entry:
  br label %tile
tile:
  %base = phi i32 [ 0, %entry ], [ %base.next, %tile.end ]
  br label %wide
wide:
  %i = phi i32 [ 0, %tile ], [ %i.next, %wide.end ]
  %i.row = add i32 %base, %i
  br label %fill
fill:
  %j = phi i32 [ 0, %wide ], [ %j.next, %fill ]
  %j.at = add i32 %i.row, %j
  %from = getelementptr i32, ptr %in, i32 %j.at
  %to = getelementptr i32, ptr %between, i32 %j.at
  %x = load i32, ptr %from
  store i32 %x, ptr %to
  %j.next = add i32 %j, 1
  %j.more = icmp ult i32 %j.next, 16
  br i1 %j.more, label %fill, label %wide.end
wide.end:
  %i.next = add i32 %i, 16
  %i.more = icmp ult i32 %i.next, 32
  br i1 %i.more, label %wide, label %narrow
narrow:
  %k = phi i32 [ 0, %wide.end ], [ %k.next, %narrow.end ]
  %k.row = add i32 %base, %k
  br label %drain
drain:
  %l = phi i32 [ 0, %narrow ], [ %l.next, %drain ]
  %l.at = add i32 %k.row, %l
  %source = getelementptr i32, ptr %between, i32 %l.at
  %sink = getelementptr i32, ptr %out, i32 %l.at
  %y = load i32, ptr %source
  store i32 %y, ptr %sink
  %l.next = add i32 %l, 1
  %l.more = icmp ult i32 %l.next, 8
  br i1 %l.more, label %drain, label %narrow.end
narrow.end:
  %k.next = add i32 %k, 8
  %k.more = icmp ult i32 %k.next, 32
  br i1 %k.more, label %narrow, label %tile.end
tile.end:
  %base.next = add i32 %base, 32
  %more = icmp ult i32 %base.next, 128
  br i1 %more, label %tile, label %exit
exit:
  ret void
}
