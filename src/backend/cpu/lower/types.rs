//! How a value of each type lies as a flat list of scalars, and as words in a buffer.

use naga::{ArraySize, Module, TypeInner};

/// In scalars.
pub(super) fn size(module: &Module, ty: &TypeInner) -> usize {
    match ty {
        TypeInner::Struct { members, .. } => {
            members.iter().map(|member| size(module, &module.types[member.ty].inner)).sum()
        }
        _ => elements(module, ty).map_or(1, |elements| elements.count * elements.size),
    }
}

/// The word at which each scalar lies.
pub(super) fn words(module: &Module, ty: &TypeInner) -> Vec<u32> {
    let at = |start: u32, ty: &TypeInner| words(module, ty).into_iter().map(move |word| start + word);
    match (ty, elements(module, ty)) {
        (TypeInner::Struct { members, .. }, _) => {
            members.iter().flat_map(|member| at(member.offset / 4, &module.types[member.ty].inner)).collect()
        }
        (_, Some(Elements { ty, count, stride, .. })) => {
            (0..count as u32).flat_map(|index| at(index * stride, &ty)).collect()
        }
        (_, None) => vec![0],
    }
}

/// What an index selects from a vector, a matrix or an array.
pub(super) struct Elements {
    ty: TypeInner,
    /// Zero for a buffer's array.
    pub count: usize,
    /// In scalars.
    pub size: usize,
    /// In words.
    pub stride: u32,
}

pub(super) fn elements(module: &Module, ty: &TypeInner) -> Option<Elements> {
    let (ty, count, stride) = match *ty {
        TypeInner::Vector { size, scalar } => (TypeInner::Scalar(scalar), size as usize, 1),
        TypeInner::Matrix { columns, rows, scalar } => {
            (TypeInner::Vector { size: rows, scalar }, columns as usize, (rows as u32).next_power_of_two())
        }
        TypeInner::Array { base, size, stride } => {
            let count = if let ArraySize::Constant(count) = size { count.get() as usize } else { 0 };
            (module.types[base].inner.clone(), count, stride / 4)
        }
        _ => return None,
    };
    Some(Elements { size: size(module, &ty), ty, count, stride })
}

/// Where a member or an element starts: in scalars, and in words.
pub(super) fn start_of(module: &Module, ty: &TypeInner, index: u32) -> (usize, u32) {
    if let TypeInner::Struct { members, .. } = ty {
        let before = members[..index as usize].iter().map(|member| size(module, &module.types[member.ty].inner));
        return (before.sum(), members[index as usize].offset / 4);
    }
    elements(module, ty).map_or((0, 0), |each| (index as usize * each.size, index.wrapping_mul(each.stride)))
}

/// What a pointer points at. Any other type stands for itself.
pub(super) fn pointee(module: &Module, ty: &TypeInner) -> TypeInner {
    match *ty {
        TypeInner::Pointer { base, .. } => module.types[base].inner.clone(),
        TypeInner::ValuePointer { size: Some(size), scalar, .. } => TypeInner::Vector { size, scalar },
        TypeInner::ValuePointer { size: None, scalar, .. } => TypeInner::Scalar(scalar),
        _ => ty.clone(),
    }
}
