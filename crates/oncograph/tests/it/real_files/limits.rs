//! Files that would exhaust the stack or the memory.

use std::io::Write;

use crate::folder::Folder;
use crate::layouts::assert_refused;

#[test]
fn a_deep_parquet_schema_is_refused() {
    // In Thrift: 131,074 elements, which are a root, a chain of groups and one column.
    let groups = b"\x35\x00\x18\x01g\x15\x02\x00".repeat(1 << 17);
    let (start, end) = (
        b"\x15\x02\x19\xfc\x82\x80\x08\x48\x01r\x15\x02\x00",
        b"\x15\x02\x25\x00\x18\x01x\x00\x16\x00\x19\x0c\x00",
    );
    let footer = [&start[..], &groups, end].concat();
    let folder = Folder::new();
    folder.write("in", [&b"PAR1"[..], &footer, &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat());
    assert_refused(&folder, "inspect in", "lists or records");
}

#[test]
fn a_tall_file_is_refused_before_the_memory_runs_out() {
    let packed = |text: &str| {
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packer.write_all(text.as_bytes()).unwrap();
        packer.finish().unwrap()
    };
    let folder = Folder::new();
    for (kind, header, row) in [
        ("matrix", "gene\ta\tb\n", "g\t1\t2\n"),
        ("matrix", "chr\tstart\tend\tlog2\n", "1\t1\t2\t0\n"),
        ("clinical", "sample\ta\tb\n", "s\tx\tx\n"),
        ("edges", "source\ttarget\n", "a\tb\n"),
    ] {
        folder.write("in", [packed(header), packed(&row.repeat(100_000)).repeat(190)].concat());
        let (status, messages) =
            folder.attempt_with(&format!("inspect in --kind {kind}"), &[("ONCOGRAPH_MEMORY_MB", "200")]);
        assert!(
            status == Some(1) && messages.contains("reading in needs about"),
            "{header}{status:?} {messages}"
        );
    }
}
