//! LLVM itself judges the probes of `doctor`, so that no fault of theirs passes for one of Peano's.

use aie_eqsat::cost::Model;
use std::process::Command;

#[test]
fn most_rows_have_a_probe_and_llvm_accepts_each() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["aie2", "aie2p"] {
        let model = Model::load(name, &[]).unwrap();
        let rows = model.probes();
        let probes: Vec<_> = rows.iter().filter_map(|(_, probe)| probe.as_ref()).collect();
        assert!(probes.len() * 4 >= rows.len() * 3, "{name}: {} of {}", probes.len(), rows.len());
        for probe in probes {
            let path = folder.path().join("probe.ll");
            std::fs::write(&path, &probe.text).unwrap();
            let mut opt = Command::new("opt-19");
            let output =
                opt.args(["-mtriple=unknown", "-passes=verify", "-disable-output"]).arg(path).output().unwrap();
            assert!(output.status.success(), "{}\n{}", probe.text, String::from_utf8_lossy(&output.stderr));
        }
    }
}
